package dev.engram4j.internal.store;

import dev.engram4j.spi.store.StoreProvider;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** Finds the stores that other jars provide. */
final class StoreProviders {
  private StoreProviders() {}

  /**
   * Returns the provider of the locations that start with a scheme and its colon. The library's own
   * class loader is asked first, since a pool's thread may carry a foreign one.
   */
  static StoreProvider of(String start) {
    String scheme = start.substring(0, start.length() - 1);
    return Stream.of(
            StoreProvider.class.getClassLoader(), Thread.currentThread().getContextClassLoader())
        .filter(Objects::nonNull)
        .flatMap(loader -> ServiceLoader.load(StoreProvider.class, loader).stream())
        .map(ServiceLoader.Provider::get)
        .filter(provider -> provider.schemes().contains(scheme))
        .findFirst()
        .orElseThrow(() -> unknown(start));
  }

  /** Quotes only the scheme, because nobody can tell where an unknown one keeps its password. */
  private static IllegalArgumentException unknown(String start) {
    return new IllegalArgumentException(
        start.matches("rediss?:")
            ? "A Redis store needs engram4j-memory-redis on the class path."
            : "A store location cannot start with \"" + start + "\". " + Address.FORMS);
  }
}
