# Most of an AWS CLI call is loading its modules. `serve SOCKET` loads them once, and forks for each `run SOCKET ARGS...`.
# A fork gets the caller's arguments, variables, folder and streams, and nothing from an earlier call.
import marshal
import os
import sys

mode, address, *arguments = sys.argv[1:]


def run():
    import _socket as socket  # The usual module takes longer to load than all the rest.

    server = socket.socket(socket.AF_UNIX)
    server.connect(address)
    streams = b''.join(number.to_bytes(4, sys.byteorder) for number in range(3))
    server.sendmsg([b'.'], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, streams)])
    server.sendall(marshal.dumps((arguments, dict(os.environ), os.getcwd())))
    server.shutdown(socket.SHUT_WR)
    os._exit((server.recv(1) or b'\xff')[0])


def answer(caller, streams, main):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    sys.stdout, sys.stderr = (open(number, 'w', encoding='utf8') for number in (1, 2))
    given, variables, folder = marshal.loads(caller.makefile('rb').read())
    sys.argv = ['aws', *given]
    variables['AWS_DATA_PATH'] = os.environ['AWS_DATA_PATH']  # Loading the CLI sets this.
    os.environ.clear()
    os.environ.update(variables)
    os.chdir(folder)
    try:
        code = main()
    except SystemExit as stop:
        code = stop.code
    sys.stdout.flush()
    sys.stderr.flush()
    caller.send(bytes([code or 0]))


def load():
    from awscli.clidriver import main
    from botocore.loaders import JSONFileLoader, Loader

    # The CLI's own data files never change. Making one token, which calls nothing, reads those that most calls need.
    def remember(owner, name):
        method, answers = getattr(owner, name), {}

        def remembered(self, *args, **named):
            key = (*args, *named.values())
            if key not in answers:
                answers[key] = method(self, *args, **named)
            return answers[key]

        setattr(owner, name, remembered)

    remember(JSONFileLoader, 'load_file')
    remember(Loader, 'list_available_services')
    os.environ.update(AWS_ACCESS_KEY_ID='none', AWS_SECRET_ACCESS_KEY='none')
    sys.argv = 'aws eks get-token --cluster-name none'.split()
    main()
    sys.stdout.flush()
    return main


def serve():
    import gc
    import socket
    import traceback

    gc.disable()  # It would only copy the pages that a fork shares.
    server = socket.socket(socket.AF_UNIX)
    server.bind(f'{address}.new')
    server.listen()
    os.rename(f'{address}.new', address)
    main = None
    while True:
        caller, _ = server.accept()
        main = main or load()  # Not sooner, since many tests never call it.
        if os.fork() == 0:
            try:
                answer(caller, socket.recv_fds(caller, 1, 3)[1], main)
            except BaseException:
                traceback.print_exc()
                sys.stderr.flush()
            os._exit(0)
        caller.close()
        os.waitpid(-1, os.WNOHANG)


{'run': run, 'serve': serve}[mode]()
