"""The pages that the hub serves: the wizard and the carer's page."""
