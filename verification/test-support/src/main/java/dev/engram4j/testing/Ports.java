package dev.engram4j.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** Finds ports for the servers that tests start. */
public final class Ports {
  private Ports() {}

  /** Returns a port on loopback that was free a moment ago. */
  public static int free() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return free.getLocalPort();
    }
  }
}
