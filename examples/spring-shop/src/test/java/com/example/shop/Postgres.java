package com.example.shop;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** A throwaway PostgreSQL server on loopback, run from the machine's own installation until the JVM exits. */
final class Postgres {
    private static final Path DEBIAN_VERSIONS = Path.of("/usr/lib/postgresql");

    private final Path home = Files.createTempDirectory("shop-postgres");
    private final String data = home.resolve("data").toString();
    private final List<String> launcher = unprivilegedLauncher();
    private final int port = freePort();

    Postgres() throws IOException {
        Files.setPosixFilePermissions(home, PosixFilePermissions.fromString("rwx-wx-wx"));
        run("initdb", "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync");
        run("pg_ctl", "start", "-w", "-D", data, "-l", data + "/server.log", "-o",
                "-p " + port + " -h 127.0.0.1 -c unix_socket_directories= -c fsync=off");
        Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
    }

    String url() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
    }

    private void stop() {
        try {
            run("pg_ctl", "stop", "-D", data, "-m", "immediate");
            FileSystemUtils.deleteRecursively(home);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void run(String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(launcher);
        command.add(locate(program));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command).directory(home.toFile()).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes());
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(String.join(" ", command) + " failed:\n" + output);
        }
    }

    /** PostgreSQL refuses to run as root. Where root may not change user, as in a sandbox, it gets a user namespace. */
    private static List<String> unprivilegedLauncher() throws IOException {
        if (!succeeds(List.of("sh", "-c", "test \"$(id -u)\" = 0"))) {
            return List.of();
        }
        List<String> asNobody = List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups");
        boolean mayChangeUser = succeeds(Stream.concat(asNobody.stream(), Stream.of("true")).toList());
        return mayChangeUser ? asNobody : List.of("unshare", "--user");
    }

    private static boolean succeeds(List<String> command) throws IOException {
        return new ProcessBuilder(command).start().onExit().join().exitValue() == 0;
    }

    /** Debian keeps the server's programs off the PATH. */
    private static String locate(String program) throws IOException {
        if (!Files.isDirectory(DEBIAN_VERSIONS)) {
            return program;
        }
        try (Stream<Path> versions = Files.list(DEBIAN_VERSIONS)) {
            return versions.map(version -> version.resolve("bin").resolve(program))
                    .filter(Files::isExecutable)
                    .max(Comparator.naturalOrder())
                    .map(Path::toString)
                    .orElse(program);
        }
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
