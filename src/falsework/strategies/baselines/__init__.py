"""The methods that the paper compares Scaffold Reasoning with."""
