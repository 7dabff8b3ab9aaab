package dev.engram4j.benchmarks.speed;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Stands before a server on loopback, and holds each request back as a network would. */
final class Delay implements AutoCloseable {
  static final Duration ROUND_TRIP = Duration.ofMillis(2);

  private static final Pattern SERVER = Pattern.compile("//127\\.0\\.0\\.1:(\\d+)");
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final ServerSocket listener;
  private final String location;

  Delay(String target) throws IOException {
    Matcher server = SERVER.matcher(target);
    if (!server.find()) {
      throw new IllegalArgumentException("The server must be at 127.0.0.1, and name its port.");
    }
    int port = Integer.parseInt(server.group(1));
    listener = new ServerSocket(0, 100, LOOPBACK);
    location = server.replaceFirst("//127.0.0.1:" + listener.getLocalPort());
    threads.execute(() -> accept(port));
  }

  /** Returns the store's location by way of this delay. */
  String location() {
    return location;
  }

  private void accept(int port) {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(LOOPBACK, port);
        threads.execute(() -> pass(client, server, ROUND_TRIP));
        threads.execute(() -> pass(server, client, Duration.ZERO));
      }
    } catch (IOException e) {
      if (!listener.isClosed()) {
        System.err.println("The delay has stopped: " + e);
      }
    }
  }

  private static void pass(Socket from, Socket to, Duration delay) {
    byte[] buffer = new byte[1 << 16];
    try (from;
        to) {
      to.setTcpNoDelay(true);
      for (int read; (read = from.getInputStream().read(buffer)) >= 0; ) {
        LockSupport.parkNanos(delay.toNanos());
        to.getOutputStream().write(buffer, 0, read);
      }
    } catch (IOException hungUp) {
      // Either end may.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdown();
  }
}
