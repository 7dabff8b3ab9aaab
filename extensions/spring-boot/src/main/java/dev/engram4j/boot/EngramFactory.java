package dev.engram4j.boot;

import dev.engram4j.CaptureFilter;
import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EngramException;
import dev.engram4j.RecallProfile;
import dev.engram4j.Scorer;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.FactExtractor;
import dev.engram4j.spi.FileKeyProvider;
import dev.engram4j.spi.KeyProvider;
import dev.engram4j.spi.LanguageModel;
import dev.engram4j.spi.MemoryListener;
import dev.engram4j.spi.Reranker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.cloud.CloudPlatform;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/** Opens the memory that an application's properties and beans describe. */
final class EngramFactory {
  private static final Logger log = LoggerFactory.getLogger(EngramConfiguration.class);
  private static final Path DEFAULT_FILE = Path.of("engram4j.db");

  private final EngramProperties properties;
  private final BeanFactory beans;
  private final EngramBuilder builder = Engram.builder();

  EngramFactory(EngramProperties properties, BeanFactory beans) {
    this.properties = properties;
    this.beans = beans;
  }

  Engram open() {
    Engram memory;
    try {
      store();
      embedder();
      facts();
      recall();
      privacy();
      operation();
      each(EngramCustomizer.class, customizer -> customizer.customize(builder));
      requireLastingStore();
      memory = builder.build();
    } catch (EngramException | IllegalArgumentException e) {
      throw new SetupException(
          "Engram4j could not open its memory. " + e.getMessage(),
          "Check the engram4j.* properties, or set engram4j.enabled=false to start without memory.",
          e);
    }
    log.info("Engram4j stores memory in {}", memory.admin().location());
    return memory;
  }

  private void store() {
    Optional<String> location = text(properties.store());
    if (location.isPresent() && properties.useDataSource()) {
      throw new SetupException(
          "Both engram4j.store and engram4j.use-data-source say where memory is stored.",
          "Remove one of them.",
          null);
    }
    // A test sets this on top of the application's own store.
    if (properties.inMemory()) {
      builder.inMemory();
    } else if (properties.useDataSource()) {
      builder.store(
          SetupException.unique(beans, DataSource.class, "engram4j.use-data-source=true"));
      warnOfFileLeftBehind();
    } else {
      location.ifPresent(builder::store);
    }
    text(properties.storeToken()).ifPresent(builder::storeToken);
    Optional.ofNullable(properties.storeTimeout()).ifPresent(builder::storeTimeout);
    builder.createSchema(properties.createSchema());
    builder.acceptUnsafe(properties.acceptUnsafe().toArray(String[]::new));
  }

  /** A cloud platform gives each instance a working directory of its own, and throws it away. */
  private void requireLastingStore() {
    CloudPlatform platform = CloudPlatform.getActive(beans.getBean(Environment.class));
    if (platform != null && platform != CloudPlatform.NONE && !builder.hasStore()) {
      throw new SetupException(
          "Engram4j has been given no store. On "
              + platform
              + " the file engram4j.db in the working directory would be lost with its instance.",
          "Set engram4j.store to a database or to a file on a lasting volume, or set"
              + " engram4j.use-data-source=true. For tests, set engram4j.in-memory=true.",
          null);
    }
  }

  /** An application that turns to its database has so far had its memory in the default file. */
  private static void warnOfFileLeftBehind() {
    if (Files.exists(DEFAULT_FILE)) {
      log.warn(
          "engram4j.use-data-source is set, so the memory in {} is not used. Bring it over with"
              + " the command engram4j copy, then remove the file.",
          DEFAULT_FILE.toAbsolutePath());
    }
  }

  private void embedder() {
    switch (properties.embedder()) {
      case LOCAL -> one(Embedder.class, builder::embedder);
      case MODEL ->
          builder.embedder(
              new ApplicationModels(beans).embedder(text(properties.embedderId()).orElse(null)));
      case NONE -> builder.keywordOnly();
    }
  }

  private void facts() {
    one(LanguageModel.class, builder::model);
    warnOfUnusedModelName();
    EngramProperties.NotesOnHistory history = properties.notesOnHistory();
    builder.notesOnHistory(history.callsPerMinute(), history.tokensPerDay());
    one(FactExtractor.class, builder::extractor);
    builder.extractFacts(properties.extractor() != EngramProperties.ExtractorChoice.NONE);
    text(properties.extractionInstructions()).ifPresent(builder::extractionInstructions);
    properties.factKeys().forEach(key -> builder.factKey(key.definition()));
  }

  private void warnOfUnusedModelName() {
    if (text(properties.modelName()).isPresent()
        && beans.getBeanProvider(LazyLanguageModel.class).getIfAvailable() == null) {
      log.warn(
          "engram4j.model-name has no effect. It needs engram4j.extractor=model, and does not reach"
              + " a LanguageModel bean of the application's.");
    }
  }

  private void recall() {
    EngramProperties.Recall recall = properties.recall();
    RecallProfile profile =
        beans
            .getBeanProvider(RecallProfile.class)
            .getIfUnique(
                () ->
                    switch (recall.profile()) {
                      case CHATBOT -> RecallProfile.chatbot();
                      case AGENT -> RecallProfile.agent();
                    });
    builder.profile(recall.adjust(profile));
    one(Scorer.class, builder::scorer);
    one(Reranker.class, builder::reranker);
  }

  private void privacy() {
    builder.redactSecrets(properties.redactSecrets());
    each(CaptureFilter.class, builder::captureFilter);
    Optional.ofNullable(beans.getBeanProvider(KeyProvider.class).getIfAvailable())
        .or(() -> text(properties.keyFolder()).map(Path::of).map(FileKeyProvider::in))
        .ifPresent(builder::encryption);
    Optional.ofNullable(properties.eraseAfter()).ifPresent(builder::eraseAfter);
    builder
        .forgetOnRequest(properties.forgetOnRequest())
        .eraseOnRequest(properties.eraseOnRequest());
    Duration age = properties.retention().age();
    if (age != null) {
      builder.retention(age, properties.retention().importance());
    }
  }

  private void operation() {
    Optional.ofNullable(properties.turnDeadline()).ifPresent(builder::turnDeadline);
    Optional.ofNullable(properties.serveCachedFor()).ifPresent(builder::serveCachedFor);
    builder.failTurns(properties.failTurns());
    Optional.ofNullable(properties.cacheSize())
        .map(DataSize::toBytes)
        .ifPresent(builder::cacheBytes);
    Optional.ofNullable(properties.zone()).ifPresent(builder::zone);
    beans.getBeanProvider(Clock.class).ifUnique(builder::clock);
    each(MemoryListener.class, builder::listener);
  }

  /** Applies a bean if there is one. Several are an error, where ignoring them would be a trap. */
  private <T> void one(Class<T> type, Consumer<T> setter) {
    beans.getBeanProvider(type).ifAvailable(setter);
  }

  private <T> void each(Class<T> type, Consumer<T> setter) {
    beans.getBeanProvider(type).orderedStream().forEach(setter);
  }

  /** A placeholder such as {@code ${TOKEN:}} leaves a property empty, which means unset. */
  static Optional<String> text(@Nullable String property) {
    return Optional.ofNullable(property).filter(StringUtils::hasText);
  }
}
