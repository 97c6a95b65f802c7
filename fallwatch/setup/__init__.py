"""What the wizard does, apart from its pages."""
