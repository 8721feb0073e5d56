"""The type of study, called a project, in which annotators label whether slide lines derive from their paper."""

TYPE_NAME = "labelling"
