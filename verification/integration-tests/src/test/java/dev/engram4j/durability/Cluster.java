package dev.engram4j.durability;

import dev.engram4j.Engines;
import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.FactDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Role;
import dev.engram4j.Turn;
import dev.engram4j.durability.Holdings.Item;
import dev.engram4j.internal.store.Catalog;
import dev.engram4j.spi.Embedding;
import dev.engram4j.spi.FactProposal;
import dev.engram4j.spi.KeyProvider;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Intercepted;
import dev.engram4j.testing.SettableClock;
import dev.engram4j.testing.Turns;
import dev.engram4j.testing.WordEmbedder;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;

/**
 * Three instances on one store, where one thing happens at a time and a seed decides what: which
 * calls fail, which replies are lost, when background work runs, and where another instance cuts
 * in.
 */
final class Cluster implements AutoCloseable {
  /** The key under which the background extractor notes each user's message. */
  static final String EXTRACTED = "said";

  /** Unimportant episodes may go at this age. */
  static final Duration RETENTION = Duration.ofMinutes(5);

  final Store store;
  final List<Instance> instances;
  final Map<List<Object>, String> catalog = new HashMap<>();
  final SettableClock clock = new SettableClock("2025-01-01T00:00:00Z");

  /** What the episodes of turns become on their way in, by their text. */
  final Map<String, EpisodeDraft> drafts = new ConcurrentHashMap<>();

  boolean isFaulty;
  volatile boolean isEmbedderDown;

  /** Work of another instance, to run in the middle of the present call. */
  Runnable intruder;

  private final Random random;
  final Keys keys;

  /** After so many commits a checkpoint is made, which in some seeds is never. */
  private final int pace;

  Cluster(Store store, Random random) {
    this.store = store;
    this.random = random;
    this.keys = random.nextInt(4) == 0 ? new Keys() : null;
    this.pace = random.nextInt(3) == 0 ? 1_000 : 4 + random.nextInt(20);
    this.instances = Stream.generate(() -> new Instance(false)).limit(3).toList();
  }

  /** One application process, across its restarts. */
  final class Instance {
    final Queue<Runnable> background = new ConcurrentLinkedQueue<>();
    Engram memory;
    boolean hasCrashed;

    final boolean queuesTurns;
    private volatile boolean isCutOff;

    private Instance(boolean queuesTurns) {
      this.queuesTurns = queuesTurns;
      this.memory = start();
    }

    /** Completes a turn whose two episodes are stored just as they are given. */
    Optional<Turn> chat(
        MemoryScope scope, String id, EpisodeDraft question, EpisodeDraft answer, boolean reads) {
      drafts.put(question.text(), question);
      drafts.put(answer.text(), answer);
      ChatTurn turn = Turns.open(memory.chat(), scope, id, Query.of(""), Model.WINDOW_SIZE);
      turn.userSaid(question.text(), null);
      if (reads) {
        turn.skipRecall();
        var unused = Turns.begin(turn);
      }
      return Fixtures.answer(turn, question.text(), answer.text());
    }

    void cutOff() {
      isCutOff = true;
    }

    void reconnect() {
      isCutOff = false;
      isEmbedderDown = false;
    }

    private Engram start() {
      return Fixtures.engine(
          Intercepted.store(
              store, Optional.of(new Listing()), (method, arguments, call) -> around(call)),
          settings -> {
            configure(settings);
            settings.retention(RETENTION, 0.1).failTurns(!queuesTurns).executor(background::add);
            if (!queuesTurns && random.nextInt(5) == 0) {
              settings.cacheBytes(1);
            }
          });
    }

    void restart() {
      hasCrashed = true;
      memory.close();
      background.clear();
      hasCrashed = false;
      memory = start();
    }

    private Object around(Supplier<Object> call) {
      if (hasCrashed || isCutOff) {
        throw Fixtures.fault();
      }
      if (queuesTurns) {
        // Its retries come at any time, so they must not draw on the seed.
        return call.get();
      }
      maybeIntrude();
      switch (isFaulty ? random.nextInt(60) : -1) {
        case 0 -> throw Fixtures.fault();
        case 1 -> hasCrashed = true;
        case 2, 3 -> {
          var unused = call.get();
          throw Fixtures.fault();
        }
        case 4, 5, 6, 7, 8, 9 -> {
          // The store's own client lost the reply, and repeats the request.
          var unused = call.get();
          maybeIntrude();
        }
        default -> {}
      }
      return call.get();
    }
  }

  /** Starts another instance, which keeps its turns in the queue when it is cut off. */
  Instance queueing() {
    return new Instance(true);
  }

  /**
   * Opens an instance with nothing cached, which meets no fault of the store and does no background
   * work.
   */
  Engram observer() {
    return Fixtures.engine(
        Intercepted.store(
            store,
            Optional.empty(),
            (method, arguments, call) -> {
              if (!method.equals("read") && !method.equals("getBlobs")) {
                throw Fixtures.fault();
              }
              return call.get();
            }),
        settings -> {
          configure(settings);

          settings.executor(work -> {});
        });
  }

  /** Opens an instance that meets no fault of the store and does no background work. */
  Engram witness() {
    return Fixtures.engine(
        faultless(),
        settings -> {
          configure(settings);
          settings.executor(work -> {});
        });
  }

  /** Returns the store and its catalog as maintenance uses them. */
  Store faultless() {
    return Intercepted.store(
        store, Optional.of(new Listing()), (method, arguments, call) -> call.get());
  }

  @Override
  public void close() {
    instances.forEach(instance -> instance.memory.close());
  }

  private void maybeIntrude() {
    Runnable work = intruder;
    if (work != null && random.nextInt(3) == 0) {
      intruder = null;
      work.run();
    }
  }

  private void configure(EngramBuilder settings) {
    Optional.ofNullable(keys).ifPresent(settings::encryption);
    settings.embedder(new Unreliable());
    settings.extractor((episodes, known) -> extract(episodes));
    settings.clock(clock);
    Engines.checkpointAfter(settings, pace, pace);
    settings.captureFilter(
        (scope, episode) -> Optional.of(drafts.getOrDefault(episode.text(), episode)));
  }

  private static List<FactProposal> extract(List<EpisodicEntry> episodes) {
    return episodes.stream()
        .filter(episode -> episode.role() == Role.USER)
        .map(episode -> FactDraft.of(EXTRACTED, episode.text()).episodeIds(List.of(episode.id())))
        .map(fact -> FactProposal.of(FactProposal.Action.ADD, fact))
        .toList();
  }

  private final class Unreliable extends WordEmbedder {
    @Override
    public List<Embedding> embed(List<String> batch) {
      if (isEmbedderDown) {
        throw batch.size() % 2 == 0 ? new AssertionError("Injected") : new LinkageError("Injected");
      }
      return super.embed(batch);
    }
  }

  private final class Listing implements Catalog {
    @Override
    public void add(String embedder, String journal, List<Item> items) {
      items.forEach(item -> catalog.putIfAbsent(List.of(journal, item.serial()), item.text()));
    }

    @Override
    public void delete(String journal, Collection<Long> serials) {
      serials.forEach(serial -> catalog.remove(List.of(journal, serial)));
    }

    @Override
    public void deleteBelow(String journal, long serial) {
      catalog.keySet().removeIf(id -> id.get(0).equals(journal) && (long) id.get(1) < serial);
    }
  }

  static final class Keys implements KeyProvider {

    private final Map<String, SecretKey> keys = new HashMap<>();
    private final Random random = new Random(0);

    @Override
    public SecretKey getOrCreate(String id) {
      byte[] bytes = new byte[16];
      random.nextBytes(bytes);
      return keys.computeIfAbsent(id, absent -> new SecretKeySpec(bytes, "AES"));
    }

    @Override
    public Optional<SecretKey> find(String id) {
      return Optional.ofNullable(keys.get(id));
    }

    @Override
    public void destroy(String id) {
      keys.remove(id);
    }
  }
}
