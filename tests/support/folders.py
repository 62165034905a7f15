"""Telling a running server of folders and files, which is quicker than starting one or waiting."""


def change_folders(server, added=(), removed=()):
    event = {
        key: [{"uri": folder.as_uri(), "name": folder.name} for folder in folders]
        for key, folders in [("added", added), ("removed", removed)]
    }
    server.notify("workspace/didChangeWorkspaceFolders", {"event": event})


def tell(server):
    """Say that the disk has changed, so that the test needn't wait for the server's next poll."""
    server.notify("workspace/didChangeWatchedFiles", {"changes": []})
