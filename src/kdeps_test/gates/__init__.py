"""The checks that fail a run although its cases pass: loosening, mutation, coverage and warnings."""
