"""Marks and feedback in the forms that a gradebook takes back."""
