"""The `d2s-eval` command: Django's management commands, with a help page of our own."""

import os
import signal
import sys
from importlib.metadata import version

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import BaseCommand, execute_from_command_line
from django.db import OperationalError

from d2s_eval.errors import USER_ERRORS

HELP = """\
Usage: d2s-eval COMMAND [OPTIONS]

Generate slides from papers, have people rate them blind, and analyse the ratings.

Make a talk
  slides      Turn a paper into an editable PowerPoint deck

Run the platform
  demo        Start with a study that is ready to take
  serve       Start the web server and the workers
  worker      Start one more worker
  researcher  Invite a researcher, reset a password, or make an API token
  backup      Save everything to one file, while raters go on
  restore     Load a backup into a new database
  rekey       Change the SECRET_KEY that the processes share

Get outputs
  corpus      Import, inspect and export papers and decks
  generate    Write slides with a system
  train       Train a system or the retriever
  systems     List the systems, and add a checkpoint or a chat model
  outputs     Import or export outputs

Score, rate and analyse
  score       ROUGE and other automatic metrics, for systems and retrievers
  study       Create, check, pilot, open and export a study
  prolific    Publish a study on Prolific, and pay its raters
  judges      Have models judge a study, and hold them against its raters
  analyze     Analyse a table of ratings
  paper       Pre-register a study, and write its Methods and datasheet
  power       Plan how many raters and items a study needs

Learn from labels
  filter      Train and apply the derivability filter

`d2s-eval COMMAND --help` explains each. Django's own commands, such as `check`, work too.
Data is kept in the folder that D2S_DATA_DIR names, or else in your user data folder."""


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["-h"], ["--help"], ["help"]):
        print(HELP)
        return
    if arguments == ["--version"]:
        print(version("d2s-eval"))
        return

    # This overrides the user's shell, which may point at the settings of another project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "d2s_eval.settings"
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up as after Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Django's checks import every view, which doubles a command's start. `d2s-eval check` still runs them.
    BaseCommand.requires_system_checks = []
    try:
        django.setup()
        execute_from_command_line(["d2s-eval", *arguments])
    except (*USER_ERRORS, ImproperlyConfigured) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    except OperationalError as error:
        sys.exit(f"Error: The database cannot be used: {error}")
