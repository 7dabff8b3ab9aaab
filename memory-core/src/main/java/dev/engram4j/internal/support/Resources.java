package dev.engram4j.internal.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Finds what is on the class path, such as the grammars and prompts that ship in the jar. */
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

  /**
   * Returns the class loaders in which to look for a driver or a service. The library's own comes
   * first, since a pool's thread may carry a foreign one.
   */
  public static Stream<ClassLoader> classLoaders() {
    return Stream.of(
            Resources.class.getClassLoader(), Thread.currentThread().getContextClassLoader())
        .filter(Objects::nonNull);
  }
}
