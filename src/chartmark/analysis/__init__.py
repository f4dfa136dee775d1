"""From annotated notes to the analysis tables and OMOP's NOTE_NLP."""
