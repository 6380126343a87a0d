"""Whole imports: uploads, the job that reads them, images in bulk and asset downloads."""
