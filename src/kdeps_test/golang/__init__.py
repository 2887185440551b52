"""The behaviours of Go that show in kdeps' answers: its printing, JSON, numbers, times and regular expressions."""
