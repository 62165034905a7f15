from muster.cli.main import run

run()
