"""What a backend implements, and how its devices are found."""
