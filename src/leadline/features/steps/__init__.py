"""The built-in feature steps. docs/steps.md describes each."""
