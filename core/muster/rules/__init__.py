"""Every rule, beside its check and its fixes."""
