"""What a backend implements, and finding one."""
