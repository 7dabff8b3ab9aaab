package dev.engram4j.internal.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** Reads the tables, grammars and prompts that ship in the jar. */
public final class Resources {
  private Resources() {}

  /** Returns a resource beside a class. */
  public static String text(Class<?> beside, String name) {
    return new String(bytes(beside, name), UTF_8);
  }

  /** Returns a binary resource beside a class. */
  public static byte[] bytes(Class<?> beside, String name) {
    try (InputStream in = requireNonNull(beside.getResourceAsStream(name), name)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + name + " from the library's jar.", e);
    }
  }

  /** Returns the lines of a resource beside a class, without comments and blank lines. */
  public static List<String> lines(Class<?> beside, String name) {
    return text(beside, name)
        .lines()
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .toList();
  }
}
