"""What each stage does. `main` takes the stage's plan, and its recipe or model if it has one."""
