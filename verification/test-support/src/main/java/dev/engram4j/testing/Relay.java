package dev.engram4j.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Passes TCP connections on to a test's server on loopback, and fails as a network does. */
public final class Relay implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final Pattern SERVER = Pattern.compile("//[^/:]+:(\\d+)");

  /** What becomes of the bytes that are sent on a connection. */
  public enum Fate {
    PASSED,
    /** They vanish, and neither end is told. */
    DROPPED,
    /** They are answered with a reset, as by a firewall that has forgotten the connection. */
    RESET
  }

  private final String target;
  private final int targetPort;
  private final ServerSocket listener = new ServerSocket(0, 100, LOOPBACK);
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final Set<Link> dropping = ConcurrentHashMap.newKeySet();
  private volatile Fate fateOfNew = Fate.PASSED;

  /** Takes the location of a store on loopback. */
  public Relay(String target) throws IOException {
    Matcher server = SERVER.matcher(target);
    if (!server.find()) {
      throw new IllegalArgumentException("The location names no port.");
    }
    this.target = target;
    this.targetPort = Integer.parseInt(server.group(1));
    threads.execute(this::accept);
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Returns the store's location by way of this relay. */
  public String location() {
    return SERVER.matcher(target).replaceFirst("//127.0.0.1:" + port());
  }

  public int openConnections() {
    return links.size();
  }

  public int connectionsThatDroppedBytes() {
    return dropping.size();
  }

  /** Breaks the connections that are open. New ones work. */
  public void breakOpenConnections(Fate fate) {
    links.forEach(link -> link.fate = fate);
  }

  /** Lets nothing through any more, on old connections or new. */
  public void goSilent() {
    fateOfNew = Fate.DROPPED;
    breakOpenConnections(Fate.DROPPED);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    links.forEach(Link::close);
    threads.shutdown();
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        new Link(listener.accept()).open();
      } catch (IOException closed) {
        // The loop's condition tells whether that was the listener.
      }
    }
  }

  private final class Link {
    private final Socket client;
    private final Socket server = new Socket();
    private volatile Fate fate = fateOfNew;

    Link(Socket client) {
      this.client = client;
    }

    void open() {
      links.add(this);
      try {
        server.connect(new InetSocketAddress(LOOPBACK, targetPort));
        threads.execute(() -> pump(client, server));
        threads.execute(() -> pump(server, client));
      } catch (IOException e) {
        close();
      }
    }

    private void pump(Socket from, Socket to) {
      byte[] buffer = new byte[1 << 16];
      try {
        to.setTcpNoDelay(true);
        for (int read; (read = from.getInputStream().read(buffer)) >= 0; ) {
          if (fate == Fate.RESET) {
            from.setSoLinger(true, 0);
            break;
          }
          if (fate == Fate.PASSED) {
            to.getOutputStream().write(buffer, 0, read);
          } else {
            dropping.add(this);
          }
        }
      } catch (IOException broken) {
        // Either end may hang up.
      } finally {
        close();
      }
    }

    void close() {
      links.remove(this);
      try (client;
          server) {
        // Closes both.
      } catch (IOException e) {
        throw new AssertionError(e);
      }
    }
  }
}
