package dev.engram4j.internal.embed;

import dev.engram4j.EngramException;
import dev.engram4j.internal.support.Resources;
import dev.engram4j.spi.Embedder;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the embedder on the class path. */
public final class Embedders {
  private static final Logger log = LoggerFactory.getLogger(Embedders.class);

  private Embedders() {}

  public static Optional<Embedder> discover() {
    try {
      Optional<Embedder> found =
          Resources.classLoaders()
              .flatMap(loader -> ServiceLoader.load(Embedder.class, loader).findFirst().stream())
              .findFirst();
      if (found.isEmpty()) {
        log.warn(
            "No embedder is on the class path, so recall goes by keywords alone. Add engram4j-memory-minilm, pass an embedder, or choose keywordOnly() to silence this.");
      }
      return found;
    } catch (ServiceConfigurationError | LinkageError e) {
      if (e.getCause() instanceof EngramException explained) {
        throw explained;
      }
      throw EngramException.permanent(
          "The embedder could not be loaded on "
              + System.getProperty("os.name")
              + " "
              + System.getProperty("os.arch")
              + ": "
              + (e.getCause() == null ? e : e.getCause())
              + ". Restore its dependencies, pass another embedder, or run without one: keywordOnly(), or engram4j.embedder=none in Spring.",
          e);
    }
  }
}
