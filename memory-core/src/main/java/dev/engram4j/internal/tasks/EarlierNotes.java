package dev.engram4j.internal.tasks;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.embed.Embeddings;
import dev.engram4j.internal.embed.VectorCodec;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.facts.ModelInput;
import dev.engram4j.internal.facts.ModelInput.Noted;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.Note;
import dev.engram4j.internal.store.format.Notes;
import dev.engram4j.internal.support.Batches;
import dev.engram4j.internal.support.SortedMaps;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.internal.text.Range;
import dev.engram4j.internal.text.Sentence;
import dev.engram4j.internal.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses the notes that the model sees beside a batch, so that it can say which are outdated: all
 * while they fit, and then those whose quote or cues are nearest to one of the batch's sentences.
 *
 * @param embeddings null if there is no embedder, so that only shared words count
 */
record EarlierNotes(@Nullable Embeddings embeddings) {
  private static final Logger log = LoggerFactory.getLogger(EarlierNotes.class);

  private static final int ROOM_CHARS = 12_000;

  /** What a note takes beside its quote. */
  private static final int FRAME_CHARS = 30;

  /** Only the notes of so many messages are compared, the last taken first. */
  private static final int MOST_MESSAGES = 2_000;

  private static final int MOST_SENTENCES = 60;
  private static final int BLOBS_A_READ = 250;

  /** What it adds to a cosine that the batch holds all words of a note. */
  private static final double SAME_WORDS = 0.3;

  /** Takes the episodes of a batch, which are of one agent. No lock may be held. */
  List<Noted> beside(OwnerJournal journal, List<Episode> batch) {
    List<Episode> messages = batch.stream().filter(one -> one.role() == Role.USER).toList();
    Map<Notes, Episode> seen = journal.readCached(state -> seenBy(messages.get(0).scope(), state));
    List<Noted> all = new ArrayList<>();
    seen.forEach((notes, source) -> notes.notes().forEach(one -> all.add(new Noted(one, source))));
    if (all.stream().mapToInt(EarlierNotes::chars).sum() > ROOM_CHARS) {
      Map<Note, Double> cosines = cosines(journal, List.copyOf(seen.keySet()), messages);
      Set<Long> said =
          messages.stream()
              .flatMap(one -> Words.termsOf(ModelInput.shown(one)).boxed())
              .collect(toSet());
      Map<Note, Double> nearness = new HashMap<>();
      all.forEach(
          one ->
              nearness.put(
                  one.note(),
                  cosines.getOrDefault(one.note(), 0.0) + SAME_WORDS * shareIn(said, one.note())));
      all.sort(comparing(one -> -nearness.getOrDefault(one.note(), 0.0)));
    }
    int room = ROOM_CHARS;
    List<Noted> chosen = new ArrayList<>();
    for (Noted one : all) {
      room -= chars(one);
      if (room >= 0) {
        chosen.add(one);
      }
    }
    chosen.sort(
        comparing((Noted one) -> one.source().time()).thenComparing(one -> one.source().place()));
    return chosen;
  }

  private static Map<Notes, Episode> seenBy(MemoryScope reader, OwnerState state) {
    Map<Notes, Episode> seen = new LinkedHashMap<>();
    SortedMaps.values(state.notes().bySerial().descendingMap())
        .filter(notes -> !notes.notes().isEmpty())
        .limit(MOST_MESSAGES)
        .forEach(
            notes ->
                state
                    .episodes()
                    .byId(reader, notes.id())
                    .ifPresent(source -> seen.put(notes, source)));
    return seen;
  }

  /** Leaves out the notes that have no vectors yet, and all if the embedder is down. */
  private Map<Note, Double> cosines(OwnerJournal journal, List<Notes> all, List<Episode> messages) {
    Map<Note, Double> cosines = new HashMap<>();
    if (embeddings == null) {
      return cosines;
    }
    List<Vectors> said;
    try {
      said = embeddings.embedInBackground(sentencesOf(messages));
    } catch (EngramException e) {
      log.debug("The notes to show beside a batch are chosen by their words.", e);
      return cosines;
    }
    for (List<Notes> page : Batches.of(all, BLOBS_A_READ)) {
      List<String> keys =
          page.stream().map(one -> embeddings.sentenceBlobKey(one.serial())).toList();
      Map<String, byte[]> blobs = journal.getBlobs(keys);
      for (Notes notes : page) {
        Optional.ofNullable(blobs.get(embeddings.sentenceBlobKey(notes.serial())))
            .flatMap(blob -> VectorCodec.read(blob, notes.text()))
            .ifPresent(vectors -> addCosines(notes, vectors, said, cosines));
      }
    }
    return cosines;
  }

  private static void addCosines(
      Notes notes, Vectors vectors, List<Vectors> said, Map<Note, Double> cosines) {
    List<List<Range>> ranges = notes.ranges();
    for (int n = 0; n < ranges.size(); n++) {
      for (Range range : ranges.get(n)) {
        int passage = vectors.passageOver(range);
        for (Vectors sentence : said) {
          if (passage >= 0 && sentence.dimensions() == vectors.dimensions()) {
            double cosine = vectors.cosine(passage, sentence, 0);
            cosines.merge(notes.notes().get(n), cosine, Math::max);
          }
        }
      }
    }
  }

  private static List<String> sentencesOf(List<Episode> messages) {
    return messages.stream()
        .flatMap(
            message ->
                ParsedMessage.of(ModelInput.shown(message)).sentences().stream()
                    .limit(MOST_SENTENCES / messages.size()))
        .map(Sentence::text)
        .toList();
  }

  private static double shareIn(Set<Long> said, Note note) {
    Set<Long> own = Words.termsOf(note.lines()).boxed().collect(toSet());
    return own.stream().filter(said::contains).count() / (own.size() + 1.0);
  }

  private static int chars(Noted one) {
    return FRAME_CHARS + one.note().quote().length();
  }
}
