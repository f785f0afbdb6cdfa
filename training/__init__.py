"""Makes the weights that the package ships."""
