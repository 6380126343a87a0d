import click

from layermark.bootstrap import address_options, data_option, open_database, require_free_port


@click.command()
@data_option
@address_options
@click.option("--processes", default=2, show_default=True, type=click.IntRange(1))
def command(host: str, port: int, processes: int) -> None:
    """Run the web server without any workers."""
    require_free_port(host, port)
    open_database()
    from layermark.serving.webserver import WebServer

    WebServer(host, port, processes).run()
