"""The files that stages hand to each other, a module for each stage that writes them."""
