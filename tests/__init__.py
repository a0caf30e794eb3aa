"""Tests. Each compares with something independent: a published table, a closed form or a slow plain reference."""
