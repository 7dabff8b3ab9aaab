package dev.engram4j.internal.tasks;

import dev.engram4j.SemanticFact;
import dev.engram4j.internal.facts.Findings;
import dev.engram4j.internal.facts.ModelExtractor;
import dev.engram4j.internal.facts.ModelInput;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.spi.FactExtractor;
import java.util.List;

/** What reads new messages in the background: a model, or the application's extractor. */
interface Reader {
  /** Returns the number of users' messages that are worth a call. */
  int fewestMessages();

  /** Returns some messages of one agent, with what else it is shown. */
  List<Episode> withContext(OwnerState state, List<Episode> messages);

  /** Reads those, with no lock held. */
  Findings read(OwnerJournal journal, List<Episode> episodes, List<SemanticFact> known);

  /** A model, which also sees the application's events and earlier notes, and takes notes. */
  record OfModel(ModelExtractor model, EarlierNotes earlier) implements Reader {
    @Override
    public int fewestMessages() {
      return 4;
    }

    @Override
    public List<Episode> withContext(OwnerState state, List<Episode> messages) {
      return Unread.withContext(state, messages);
    }

    @Override
    public Findings read(OwnerJournal journal, List<Episode> episodes, List<SemanticFact> known) {
      return model.read(new ModelInput(episodes, known, earlier.beside(journal, episodes)));
    }
  }

  /** The application's extractor, which only proposes facts. */
  record OfApplication(FactExtractor extractor) implements Reader {
    @Override
    public int fewestMessages() {
      return 1;
    }

    @Override
    public List<Episode> withContext(OwnerState state, List<Episode> messages) {
      return Unread.withAnswers(state, messages);
    }

    @Override
    public Findings read(OwnerJournal journal, List<Episode> episodes, List<SemanticFact> known) {
      return new Findings(
          List.copyOf(extractor.extract(List.copyOf(episodes), known)), List.of(), List.of(), true);
    }
  }
}
