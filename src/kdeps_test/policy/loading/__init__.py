"""Read and check policy files and cases files. Whatever cannot be used is an `InputError` at its line."""
