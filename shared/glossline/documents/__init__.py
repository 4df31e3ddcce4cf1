"""Files as text: PDFs, pictures, Word files and e-mail. Bytes come in and values go out."""
