"""What untagged text shows about words."""
