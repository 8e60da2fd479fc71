"""What the workbench shows. A report is built once from blocks, for the terminal and for HTML."""
