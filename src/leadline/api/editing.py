from leadline.project.editing import Setting, as_plain, edit_params, read_params

__all__ = ["Setting", "as_plain", "edit_params", "read_params"]
