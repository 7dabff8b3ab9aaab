package dev.engram4j.durability;

import static dev.engram4j.testing.Patiently.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.testing.Ports;
import dev.engram4j.testing.Prerequisites;
import dev.engram4j.testing.TestStore;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** A server of a test's own, run by {@code .ci/servers}, so that the test may kill it. */
public final class OwnServer implements AutoCloseable {
  private final String name;
  private final Path folder;
  private final int port = Ports.free();
  private final Map<String, String> environment = new HashMap<>();

  public OwnServer(TestStore kind, Path folder) throws IOException {
    this.name = kind.name().toLowerCase(Locale.ROOT);
    // Under root, PostgreSQL runs as another user.
    this.folder =
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx--x--x"));
    environment.put("ENGRAM4J_SERVERS_DIR", folder.toString());
    environment.put("ENGRAM4J_" + kind.name() + "_PORT", Integer.toString(port));
  }

  int port() {
    return port;
  }

  /** Starts the server on the data that it has, and returns its location. */
  public String start() throws IOException {
    return start(name);
  }

  /** Starts PostgreSQL anew, as a standby that reaches its primary at a port. */
  String startAsStandbyOf(OwnServer primary, int primaryPort) throws IOException {
    script("stop", name);
    environment.put("ENGRAM4J_PRIMARY_DIR", primary.folder.toString());
    environment.put("ENGRAM4J_PRIMARY_PORT", Integer.toString(primaryPort));
    return start();
  }

  /** Starts PgBouncer in transaction mode in front of this server, and returns its location. */
  public String startPgBouncer() throws IOException {
    String notice = script("install", "pgbouncer");
    Prerequisites.require(!notice.contains("PgBouncer is not installed"), "PgBouncer. " + notice);
    environment.put("ENGRAM4J_PGBOUNCER_PORT", Integer.toString(Ports.free()));
    return start("pgbouncer");
  }

  /** Sends SIGKILL to the server and its children. */
  void kill() throws IOException {
    long pid = Long.parseLong(Files.readString(folder.resolve(name + ".pid")).strip());
    ProcessHandle server = ProcessHandle.of(pid).orElseThrow();
    List<ProcessHandle> all = Stream.concat(Stream.of(server), server.descendants()).toList();
    all.forEach(ProcessHandle::destroyForcibly);
    // A process that nobody has reaped counts as alive, but has no command any more.
    await().until(() -> all.stream().allMatch(process -> process.info().command().isEmpty()));
    // The command goes with the first thread, and the socket only with the last.
    await().until(() -> !isListening());
  }

  private boolean isListening() {
    try (Socket probe = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return probe.isConnected();
    } catch (IOException refused) {
      return false;
    }
  }

  /** Kills the server, copies its files and starts it again. */
  void backUp() throws IOException {
    kill();
    run("cp", "-a", name, "backup");
    start();
  }

  /** Kills the server, and starts it on the files of its backup. */
  void restore() throws IOException {
    kill();
    run("mv", name, "replaced");
    run("mv", "backup", name);
    start();
  }

  /** Starts MariaDB with more options. */
  public String startWith(String... options) throws IOException {
    environment.put("ENGRAM4J_MARIADB_OPTIONS", String.join(" ", options));
    return start();
  }

  private void run(String... command) throws IOException {
    assertThat(
            new ProcessBuilder(command)
                .directory(folder.toFile())
                .start()
                .onExit()
                .join()
                .exitValue())
        .isZero();
  }

  @Override
  public void close() throws IOException {
    script("stop", "pgbouncer");
    script("stop", name);
  }

  private String start(String server) throws IOException {
    String output = script("start", server);
    return output.substring(output.indexOf("export ")).split("'", -1)[1];
  }

  private String script(String action, String server) throws IOException {
    ProcessBuilder command = new ProcessBuilder("../../.ci/servers", action, server);
    command.environment().putAll(environment);
    Process process = command.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.onExit().join().exitValue()).as(output).isZero();
    return output;
  }
}
