package dev.engram4j.benchmarks.recall;

import dev.engram4j.benchmarks.CachingEmbedder;
import dev.engram4j.internal.recall.Signal;
import dev.engram4j.internal.recall.SignalRow;
import dev.engram4j.internal.recall.Weights.Basis;
import dev.engram4j.spi.Embedder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/**
 * Fits the weights of episodes to all recall sets together, or those of statements to the requests
 * and dialogues, and reports how they do on users that they were not fitted to. It applies no
 * floor.
 */
public final class Trainer {
  private static final String USAGE =
      "usage: train [--statements] [--ablate] [--write WEIGHTS.tsv]";
  private static final int FOLDS = 5;
  private static final int LIMIT = 10;
  private static final List<Signal> SIGNALS = List.of(Signal.values());

  private final List<Example> examples;
  private final BitSet used = new BitSet();
  private final double[] weights;

  private Trainer(List<Example> examples, Basis basis, boolean ofEpisodes) {
    this.examples = examples;
    for (int s = 0; s < SIGNALS.size(); s++) {
      used.set(s, SIGNALS.get(s).isUsedWith(basis, ofEpisodes));
    }
    weights = new Softmax(examples).fit(new double[SIGNALS.size()], used);
  }

  /** Prints the figures, and writes the weights into a file if one is named. */
  public static void main(String[] arguments) throws IOException {
    List<String> given = new ArrayList<>(List.of(arguments));
    boolean ablate = given.remove("--ablate");
    boolean ofStatements = given.remove("--statements");
    if (!given.isEmpty() && !(given.size() == 2 && given.get(0).equals("--write"))) {
      System.err.println(USAGE);
      System.exit(2);
    }

    Table unseen = new Table(ofStatements ? "Among the best 450 tokens" : "Evidence recall@10");
    List<double[]> fitted = new ArrayList<>();
    try (CachingEmbedder embedder = new CachingEmbedder()) {
      for (Basis basis : Basis.values()) {
        System.err.println(name(basis));
        List<Example> examples =
            ofStatements
                ? StatementTrainer.examples(embedder, basis, FOLDS)
                : ofEpisodes(embedder, basis);
        Trainer trainer = new Trainer(examples, basis, !ofStatements);
        fitted.add(trainer.weights);
        for (Example example : examples) {
          double listed = (double) example.listed() / example.evidence();
          unseen.add(name(basis) + ", the whole shortlist", example.set(), listed);
        }
        trainer.crossValidate(Example::fold, trainer.used, unseen, name(basis) + ", unseen users");
        if (!ofStatements) {
          trainer.crossValidate(Example::set, trainer.used, unseen, name(basis) + ", unseen set");
        }
        if (ablate && basis == Basis.TOKENS) {
          System.out.println(trainer.ablate());
        }
      }
    }
    System.out.println(unseen);
    if (!given.isEmpty()) {
      write(Path.of(given.get(1)), fitted, !ofStatements);
    }
  }

  private static List<Example> ofEpisodes(Embedder embedder, Basis basis) {
    List<Example> examples = new ArrayList<>();
    for (String set : History.SETS) {
      int user = 0;
      for (History history : History.ofSet(set)) {
        IndexedHistory indexed = new IndexedHistory(history, embedder, basis);
        int fold = user++ % FOLDS;
        for (LabelledQuestion question : history.questions()) {
          List<SignalRow> rows =
              SignalRow.ofEpisodes(
                  indexed.question(question.text(), question.time()), indexed.corpus());
          examples.add(
              Example.of(
                  set,
                  fold,
                  true,
                  rows,
                  i -> question.evidence().contains(rows.get(i).episode().id()),
                  question.evidence().size(),
                  row -> 1.0 / LIMIT));
        }
      }
    }
    return examples;
  }

  private Table ablate() {
    Table table = new Table("Refitted without, on unseen users");
    crossValidate(Example::fold, used, table, "nothing");
    for (int s : used.stream().toArray()) {
      BitSet others = (BitSet) used.clone();
      others.clear(s);
      crossValidate(Example::fold, others, table, SIGNALS.get(s).label());
    }
    return table;
  }

  /** Scores each group of examples with weights fitted to the other groups. */
  private void crossValidate(
      Function<Example, Object> group, BitSet free, Table table, String row) {
    for (Object held : examples.stream().map(group).distinct().toList()) {
      List<Example> rest = examples.stream().filter(e -> !group.apply(e).equals(held)).toList();
      // The loss is convex, so starting near the optimum saves steps and leaks nothing.
      double[] fitted = new Softmax(rest).fit(weights, free);
      examples.stream()
          .filter(example -> group.apply(example).equals(held))
          .forEach(example -> table.add(row, example.set(), example.recall(fitted)));
    }
  }

  /** Writes the columns of episodes or of statements, and keeps the others. */
  private static void write(Path file, List<double[]> fitted, boolean ofEpisodes)
      throws IOException {
    Map<String, String[]> old = new HashMap<>();
    Files.readAllLines(file).stream()
        .map(line -> line.split("\t", -1))
        .forEach(cells -> old.put(cells[0], cells));
    StringBuilder out = new StringBuilder("# Written by bin/benchmark train.\nsignal");
    for (String of : List.of("episode", "sentence")) {
      Arrays.stream(Basis.values())
          .forEach(basis -> out.append('\t').append(of).append(", ").append(name(basis)));
    }
    for (int s = 0; s < SIGNALS.size(); s++) {
      String[] kept = old.get(SIGNALS.get(s).label());
      out.append('\n').append(SIGNALS.get(s).label());
      for (int column = 0; column < 2 * fitted.size(); column++) {
        boolean isFitted = (column < fitted.size()) == ofEpisodes;
        double weight =
            isFitted
                ? fitted.get(column % fitted.size())[s]
                : kept == null ? 0 : Double.parseDouble(kept[column + 1]);
        out.append(String.format(Locale.ROOT, "\t%.2f", weight));
      }
    }
    Files.writeString(file, out.append('\n'));
  }

  private static String name(Basis basis) {
    return basis.name().toLowerCase(Locale.ROOT);
  }
}
