"""Making outputs for a bundle or a release, with a model or by rule. Only actions, views and api need Django."""
