"""Training `gyre`: its samples, its fit, the recipe for the bundled model, and fine-tuning."""
