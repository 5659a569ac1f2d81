"""Operations and their algorithms as data, and the scopes that hold them."""
