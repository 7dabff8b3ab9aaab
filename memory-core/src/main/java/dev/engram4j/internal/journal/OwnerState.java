package dev.engram4j.internal.journal;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toSet;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.facts.FactLedger;
import dev.engram4j.internal.store.format.Commit;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.store.format.Notes;
import dev.engram4j.internal.store.format.Segment;
import dev.engram4j.internal.store.format.Serials;
import dev.engram4j.internal.store.format.WindowChange;
import dev.engram4j.internal.store.format.Withholding;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the entries of a journal amount to since its owner was last erased. It is only ever used
 * under the locks of its {@link OwnerJournal}, and nothing mutable in it may be kept beyond them.
 */
public final class OwnerState {
  /** The name under which journals note how far a background extractor has come. */
  public static final String EXTRACTION = "extract";

  /** The name under which journals note how far their outline and their head reach. */
  public static final String OUTLINE = "outline";

  static final int EMPTY_BYTES = 3_000;

  private static final String ERASED = "erased:";
  private static final AtomicLong INCARNATIONS = new AtomicLong();

  private final EpisodeLog episodes = new EpisodeLog();
  private final FactLedger facts = new FactLedger();
  private final NoteLog notes = new NoteLog();
  private final FactSources sources = new FactSources(episodes);
  private final Withheld withheld = new Withheld();
  private final WindowTable windows = new WindowTable();
  private final Map<String, Long> progress = new HashMap<>();
  private final Map<String, Entry.Claim> claims = new HashMap<>();
  private final Map<Long, Integer> recallCounts = new HashMap<>();
  private final CommitLog commits = new CommitLog();
  private final Segments checkpoint = new Segments();
  private final NavigableMap<Long, RuntimeException> unreadable = new TreeMap<>();
  private final long incarnation = INCARNATIONS.incrementAndGet();
  private final RecentErasures erasures;
  private final long epoch;
  private @Nullable MemoryScope owner;
  private @Nullable MemoryScope forwardedTo;
  private Instant lastRecorded = Instant.MIN;
  private volatile Instant nothingBefore = Instant.MAX;
  private volatile @Nullable EpisodeLog said;
  private long lastSerial;
  private long arrivalsOutOfOrder;
  private long outlinesOutdatedAt;

  /** What commits that are gone may have left in a state. */
  record Marks(long lastSerial, Instant lastRecorded, long outlinesOutdatedAt) {}

  OwnerState(long epoch, RecentErasures erasures) {
    this.epoch = epoch;
    this.erasures = erasures;
  }

  /**
   * Returns the sequence number of the owner's last erasure, or 0. It also names the owner's key.
   */
  public long epoch() {
    return epoch;
  }

  /**
   * Returns a number that changes when the state starts over, after the owner's erasure or a loss
   * in the store. Serials from before a loss may name other items, so slow work checks this at its
   * end.
   */
  public long incarnation() {
    return incarnation;
  }

  /** Returns whether every commit that counts towards this state could be read. */
  public boolean isWhole() {
    return unreadable.isEmpty();
  }

  /** Returns whether no commit has given this state anything, or could have. */
  public boolean isBlank() {
    return owner == null && isWhole() && commits.from(0).isEmpty();
  }

  /** Returns why commits that count towards this state could not be read, by sequence number. */
  NavigableMap<Long, RuntimeException> unreadable() {
    return unreadable;
  }

  /** Adds a commit's entries. What its marker erases must be gone already. */
  void apply(long sequence, Commit commit) {
    boolean erases = commit.marker() != null && !(commit.marker() instanceof Marker.Finished);
    if (erases || commit.entries().stream().anyMatch(this::needsWholePast)) {
      outlinesOutdatedAt = sequence;
    }
    commits.add(sequence, commit);
    for (Entry entry : commit.entries()) {
      if (entry instanceof Segment segment) {
        checkpoint.add(sequence, segment);
      } else {
        apply(entry);
      }
    }
  }

  /** Returns entries that restate all that is no item and in no window. */
  List<Entry> bookkeeping() {
    List<Entry> entries = new ArrayList<>(checkpoint.segments());
    owner().map(Entry.Owner::new).ifPresent(entries::add);
    forwardedTo().map(Entry.Forward::new).ifPresent(entries::add);
    progress.forEach((task, upTo) -> entries.add(new Entry.Progress(task, upTo)));
    entries.addAll(claims.values());
    Map<Long, Integer> counts = new TreeMap<>();
    recallCounts.forEach((key, count) -> counts.put(Serials.gather(key), count));
    entries.add(new Entry.Recalled(counts));
    return entries;
  }

  Marks marks() {
    return new Marks(lastSerial, lastRecorded, outlinesOutdatedAt);
  }

  /** Completes a state that has been given the live commits up to a head. */
  void resume(CheckpointHead head) {
    apply(0, new Commit(null, head.entries()));
    Set<Long> dropped = new HashSet<>(windows.serials());
    head.inWindows().forEach(dropped::remove);
    windows.remove(dropped);
    lastSerial = head.marks().lastSerial();
    lastRecorded = head.marks().lastRecorded();
    outlinesOutdatedAt = head.marks().outlinesOutdatedAt();
  }

  /** Returns whether an entry's effect may depend on items that no outline names. */
  private boolean needsWholePast(Entry entry) {
    return entry instanceof FactChange change
        ? change.pinned() || change.action() == FactChange.Operation.PIN || !facts.isNewest(change)
        : entry instanceof Withholding
            || (entry instanceof Episode episode && episode.isMarkedRequest());
  }

  /** Returns the last commit that the head and the outline cover, or 0. */
  public long outlined() {
    return Serials.sequenceOf(progress(OUTLINE));
  }

  /** Returns whether a blob of the checkpoint is still needed. */
  public boolean needsCheckpointBlob(String key) {
    if (!key.startsWith(Names.SEGMENT_BLOBS)) {
      return outlined() > 0;
    }
    return checkpoint.names(key)
        || (key.equals(Names.frontBlob(outlined())) && outlinesOutdatedAt <= outlined());
  }

  /** Returns the last commit after which an earlier outline is of no use, or 0. */
  public long outlinesOutdatedAt() {
    return outlinesOutdatedAt;
  }

  private void apply(Entry entry) {
    if (entry instanceof Episode episode) {
      noteTime(episode.time());
      Optional.ofNullable(said).ifPresent(log -> addIfFirst(episode, log));
    } else if (entry instanceof FactChange statement) {
      lastRecorded = monotonic(statement.recordedAt());
      noteTime(statement.agedFrom());
    }
    if (!(entry instanceof MemoryEntry item && withheld.takes(item))) {
      show(entry);
    }
  }

  private void show(Entry entry) {
    if (entry instanceof Episode episode) {
      arrived(episode.serial(), episodes.add(episode));
      sources.added(episode);
    } else if (entry instanceof FactChange statement) {
      boolean isNew = facts.add(statement);
      arrived(statement.serial(), isNew);
      if (isNew) {
        sources.added(statement);
      }
    } else if (entry instanceof Withholding withholding) {
      withheld.add(withholding);
      withholding.held().forEach(serial -> memory(serial).ifPresent(withheld::takes));
      remove(withholding.held());
    } else if (entry instanceof Notes taken) {
      arrived(taken.serial(), notes.add(taken));
    } else if (entry instanceof WindowChange change) {
      windows.apply(change);
      change.added().stream()
          .filter(slot -> slot.episode() == 0)
          .forEach(slot -> noteTime(Instant.ofEpochSecond(slot.second())));
    } else if (entry instanceof Entry.WindowLink link) {
      windows.add(link);
    } else if (entry instanceof Entry.Owner named) {
      owner = named.owner();
    } else if (entry instanceof Entry.Forward forward) {
      forwardedTo = forward.target();
    } else if (entry instanceof Entry.Progress done) {
      progress.put(done.task(), done.upTo());
      claims.remove(done.task());

    } else if (entry instanceof Entry.Claim claim) {
      claims.put(claim.task(), claim);
    } else {
      ((Entry.Recalled) entry)
          .counts()
          .forEach(
              (serial, count) -> recallCounts.merge(Serials.scatter(serial), count, Integer::sum));
    }
  }

  void erase(Marker.Items marker) {
    Set<Long> serials = marker.serials();
    commits.remove(marker.commits());
    checkpoint.erase(marker.commits());
    if (marker.reach().targets().contains(Marker.Reach.DAMAGE)) {
      // What the damaged commits held is unknown, and may be anywhere in the checkpoint.
      checkpoint.clear();
      progress.remove(OUTLINE);
    }
    marker.commits().forEach(unreadable::remove);
    serials.forEach(serial -> recallCounts.remove(Serials.scatter(serial)));
    remove(serials);
    withheld.remove(serials);
    windows.remove(serials);
    said = null;
  }

  private void remove(Set<Long> serials) {
    episodes.remove(serials);
    facts.remove(serials).forEach(sources::removed);
    notes.remove(serials);
  }

  private static void addIfFirst(Episode version, EpisodeLog log) {
    if (log.byId(version.id()).isEmpty()) {
      log.add(version);
    }
  }

  private void noteTime(Instant time) {
    if (time.isBefore(nothingBefore)) {
      nothingBefore = time;
    }
  }

  /** Returns a time that no item is older than. Erasures leave it too early until it is raised. */
  public Instant nothingBefore() {
    return nothingBefore;
  }

  /** Takes a bound that a reader has found by looking at every item. */
  public void nothingBefore(Instant time) {
    nothingBefore = time;
  }

  private void arrived(long serial, boolean isNew) {
    if (isNew && serial < lastSerial) {
      arrivalsOutOfOrder++;
    }
    lastSerial = Math.max(lastSerial, serial);
  }

  /** Returns the episodes as a model may get them. */
  public EpisodeLog episodes() {
    return episodes;
  }

  /**
   * Returns the episodes as they were said, with all that is withheld, for listings and exports.
   */
  public EpisodeLog said() {
    EpisodeLog log = withheld.isEmpty() ? episodes : said;
    if (log == null) {
      log = new EpisodeLog();
      for (Episode version :
          stored(Episode.class).sorted(comparingLong(Episode::serial)).toList()) {
        addIfFirst(version, log);
      }
      said = log;
    }
    return log;
  }

  public Withheld withheld() {
    return withheld;
  }

  /** Returns the episodes, fact changes or notes, be they shown or withheld. */
  public <T extends MemoryEntry> Stream<T> stored(Class<T> type) {
    Stream<T> shown =
        Stream.of(episodes.bySerial(), facts.changes(), notes.bySerial())
            .flatMap(items -> items.values().stream().takeWhile(type::isInstance).map(type::cast));
    return Stream.concat(shown, withheld.items(type));
  }

  /** Returns the entry with a serial, be it shown or withheld, or a withholding itself. */
  public Optional<MemoryEntry> stored(long serial) {
    return memory(serial)
        .or(() -> withheld.item(serial))
        .or(() -> Optional.ofNullable(withheld.withholdings().get(serial)));
  }

  /** Returns the versions of an episode, or the fact change, with an id. */
  public <T extends MemoryEntry> List<T> withId(Class<T> type, String id) {
    Stream<T> shown =
        Stream.concat(episodes.byId(id).stream(), facts.change(id).stream())
            .filter(type::isInstance)
            .map(type::cast);
    return Stream.concat(withheld.items(type).filter(item -> item.id().equals(id)), shown).toList();
  }

  public FactLedger facts() {
    return facts;
  }

  public NoteLog notes() {
    return notes;
  }

  public FactSources sources() {
    return sources;
  }

  public WindowTable windows() {
    return windows;
  }

  public CommitLog commits() {
    return commits;
  }

  public Segments checkpoint() {
    return checkpoint;
  }

  public RecentErasures erasures() {
    return erasures;
  }

  /** Returns the owner, once anything of it has been stored. */
  public Optional<MemoryScope> owner() {
    return Optional.ofNullable(owner);
  }

  /** Returns the owner into which this one is being merged, if any. */
  public Optional<MemoryScope> forwardedTo() {
    return Optional.ofNullable(forwardedTo);
  }

  /** Returns the serial up to which a background task is done, or 0. */
  public long progress(String task) {
    return progress.getOrDefault(task, 0L);
  }

  public boolean hasProgress(Predicate<String> task) {
    return progress.keySet().stream().anyMatch(task);
  }

  /** Returns the names under which there is progress. */
  public List<String> tasks() {
    return List.copyOf(progress.keySet());
  }

  /** Returns the name of the progress up to which a conversation has been cleared. */
  public static String clearing(MemoryScope conversation) {
    return "cleared:" + Marker.Reach.conversation(conversation);
  }

  /** Returns the name of the progress which says that somebody had an item erased or masked. */
  public static String erasing(MemoryScope scope, String id) {
    return ERASED + Names.digest(scope.conversation().orElse(""), id);
  }

  /**
   * Returns the names of {@link #erasing} in a commit that an erasure has noted under its number.
   */
  static Set<String> erasingsIn(Commit commit, long erasure) {
    return commit.entries().stream()
        .filter(Entry.Progress.class::isInstance)
        .map(Entry.Progress.class::cast)
        .filter(note -> note.task().startsWith(ERASED) && note.upTo() == erasure)
        .map(Entry.Progress::task)
        .collect(toSet());
  }

  /** Returns the last claim on a background task since it advanced. It may have run out. */
  public Optional<Entry.Claim> claim(String task) {
    return Optional.ofNullable(claims.get(task));
  }

  /** Returns whether a background extractor has yet to read an episode. */
  public boolean awaitsExtraction(Episode episode) {
    return episode.awaitsExtraction() && episode.serial() > progress(EXTRACTION);
  }

  public int recallCount(long serial) {
    return recallCounts.getOrDefault(Serials.scatter(serial), 0);
  }

  /** Returns the episode, fact change or notes with a serial, unless that is withheld. */
  public Optional<MemoryEntry> memory(long serial) {
    return Optional.<MemoryEntry>ofNullable(episodes.bySerial().get(serial))
        .or(() -> Optional.ofNullable(facts.changes().get(serial)))
        .or(() -> Optional.ofNullable(notes.bySerial().get(serial)));
  }

  /** Returns whether a memory has this serial. */
  public boolean holds(long serial) {
    return memory(serial).isPresent();
  }

  /** Returns the number of episodes and fact changes. */
  public int size() {
    return episodes.bySerial().size() + facts.changes().size();
  }

  /** Returns the highest serial that a memory has had, or 0. */
  public long lastSerial() {
    return lastSerial;
  }

  /**
   * Returns the time to give a new fact change: now, or the last change's time if the clock has
   * stepped back.
   */
  public Instant monotonic(Instant now) {
    return now.isAfter(lastRecorded) ? now : lastRecorded;
  }

  /**
   * Counts the items that arrived after ones with higher serials. That happens when an erasure
   * restates them and their first commit was already a tombstone. The search index must then be
   * rebuilt.
   */
  long arrivalsOutOfOrder() {
    return arrivalsOutOfOrder;
  }

  long weight() {
    return EMPTY_BYTES
        + episodes.weight()
        + facts.weight()
        + notes.weight()
        + withheld.weight()
        + 150L * progress.size()
        + windows.weight()
        + commits.weight()
        + checkpoint.weight()
        + erasures.weight()
        + 64L * recallCounts.size();
  }
}
