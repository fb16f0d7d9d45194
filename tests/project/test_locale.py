from workspaces import ASCII_LOCALE, Workspace, made_up_tables


def test_pinning_and_pruning_keep_letters_that_the_locale_lacks(tmp_path):
    train, test = (rows.rename(columns={"y": "Größe"}) for rows in made_up_tables(rows=60))
    search = {"method": "grid", "space": {"stiffness": [1, 2]}}
    models = {"curves": {"kind": "splines", "recipe": "plain", "search": search}}
    settings = {"data": {"target": "Größe"}, "models": models, "compute": {"workers": 1}}
    workspace = Workspace.holding(tmp_path / "w", train, test, **settings).run_stages()
    lock, params = workspace.root / "dvc.lock", workspace.root / "params.yaml"
    lock.write_text("stages:\n  ingest:\n    cmd: Größe\n  train@gone:\n    cmd: x\n", "utf-8")

    pin = "from leadline.project.pin import pin_winner; pin_winner('curves')"
    workspace.run("python", "-c", pin, env=ASCII_LOCALE)
    workspace.run("python", "-m", "stages.plan", env=ASCII_LOCALE)

    assert "target: Größe" in params.read_text("utf-8") and b"search" not in params.read_bytes()
    assert lock.read_text("utf-8") == "stages:\n  ingest:\n    cmd: Größe\n"
