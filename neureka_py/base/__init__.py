"""What every layer uses: errors, dtypes, shapes, `Spec` and caches."""
