package dev.engram4j.internal.embed;

import static java.util.Objects.requireNonNullElseGet;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.engram4j.EngramException;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.support.Batches;
import dev.engram4j.internal.support.Quoting;
import dev.engram4j.spi.store.Store;
import java.nio.BufferUnderflowException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Supplies the embedder's {@link Calibration}. That of the default embedder ships in the jar. Any
 * other is fitted once, which embeds the example texts, and then kept in the store.
 */
public final class Calibrator implements Supplier<Calibration> {
  private static final Logger log = LoggerFactory.getLogger(Calibrator.class);

  /** Shorter vectors are not those of a language model, and hold too little to learn from. */
  private static final int LEAST_DIMENSIONS = 128;

  private static final int BATCH = 64;

  private static final Duration AFTER_FAILURE = Duration.ofMinutes(1);
  private static final String DEFAULT_ID = "all-MiniLM-L6-v2";

  private final Embeddings embeddings;
  private final Store store;
  private final String key;
  private volatile @Nullable Calibration calibration;

  @GuardedBy("this")
  private long nextAttempt = System.nanoTime();

  public Calibrator(Embeddings embeddings, Store store) {
    this.embeddings = embeddings;
    this.store = store;
    key = Names.calibrationBlob(Calibration.VERSION, Names.embedderTag(embeddings.id()));
    calibration = embeddings.id().equals(DEFAULT_ID) ? Calibration.ofDefaultModel() : null;
  }

  /** Embeds the example texts and fits a calibration to them. */
  public static Calibration fit(Embeddings embeddings) {
    log.info(
        "Calibrating recall to the embedder {} with {} short texts, once for this store.",
        Quoting.quote(embeddings.id()),
        Calibration.texts().size());
    List<float[]> vectors = new ArrayList<>();
    for (List<String> batch : Batches.of(Calibration.texts(), BATCH)) {
      for (Vectors made : embeddings.embed(batch)) {
        float[] vector = made.overall();
        vectors.add(vector == null ? new float[embeddings.dimensions()] : vector);
      }
    }
    return Calibration.fit(vectors);
  }

  /**
   * Returns the calibration, first loading or fitting it if need be. With nothing stored and no
   * vector made yet, there is nothing to read with it, and this returns the one for words alone, as
   * it does for a while after a failure.
   */
  @Override
  public Calibration get() {
    Calibration known = calibration;
    return known != null ? known : loadOrFit();
  }

  /** Returns the calibration if that takes no work. */
  public Optional<Calibration> known() {
    return Optional.ofNullable(calibration);
  }

  private synchronized Calibration loadOrFit() {
    if (calibration == null) {
      calibration = find().orElse(null);
    }
    return requireNonNullElseGet(calibration, Calibration::ofWords);
  }

  @GuardedBy("this")
  private Optional<Calibration> find() {
    int dimensions = embeddings.dimensions();
    if (dimensions == 0) {
      return load();
    }
    if (dimensions < LEAST_DIMENSIONS) {
      return Optional.of(Calibration.ofWords());
    }
    if (System.nanoTime() - nextAttempt < 0) {
      return Optional.empty();
    }
    try {
      return load().or(() -> Optional.of(fitAndSave()));
    } catch (EngramException e) {
      nextAttempt = System.nanoTime() + AFTER_FAILURE.toNanos();
      log.warn(
          "Recall is not calibrated to the embedder, and may bring less fitting memories until another attempt succeeds. {}",
          e.getMessage());
      return Optional.empty();
    }
  }

  private Optional<Calibration> load() {
    byte[] stored = store.getBlobs(Names.MANIFEST, List.of(key)).get(key);
    try {
      return Optional.ofNullable(stored).map(Calibration::fromBytes);
    } catch (BufferUnderflowException damaged) {
      store.deleteBlobs(Names.MANIFEST, List.of(key));
      return Optional.empty();
    }
  }

  private Calibration fitAndSave() {
    Calibration fitted =
        embeddings.isDefaultModel() ? Calibration.ofDefaultModel() : fit(embeddings);
    store.putBlobs(Names.MANIFEST, Map.of(key, fitted.toBytes()));
    return fitted;
  }
}
