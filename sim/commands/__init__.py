"""The command line: its options, what each command does, and how results are printed."""
