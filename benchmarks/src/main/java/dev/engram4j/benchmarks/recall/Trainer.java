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
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/**
 * Fits the ranker's weights to all recall sets together, and reports how they do on users, and on
 * whole sets, that they were not fitted to. It applies no floor and no budget.
 */
public final class Trainer {
  private static final String USAGE = "usage: train [--ablate] [--write WEIGHTS.tsv]";
  private static final List<Signal> SIGNALS = List.of(Signal.values());
  private static final int FOLDS = 5;
  private static final int LIMIT = 10;

  private final List<Example> examples = new ArrayList<>();
  private final BitSet used = new BitSet();
  private final double[] weights;

  private Trainer(Embedder embedder, Basis basis) {
    for (String set : History.SETS) {
      System.err.println(name(basis) + ": " + set);
      int user = 0;
      for (History history : History.ofSet(set)) {
        IndexedHistory indexed = new IndexedHistory(history, embedder, basis);
        int fold = user++ % FOLDS;
        for (LabelledQuestion question : history.questions()) {
          List<SignalRow> rows =
              SignalRow.of(indexed.question(question.text(), question.time()), indexed.corpus());
          examples.add(Example.of(set, fold, question, rows));
        }
      }
    }
    for (int s = 0; s < SIGNALS.size(); s++) {
      used.set(s, SIGNALS.get(s).isUsedWith(basis));
    }
    weights = new Softmax(examples).fit(new double[SIGNALS.size()], used);
  }

  /** Prints the figures and the weights, or writes the weights to a file. */
  public static void main(String[] arguments) throws IOException {
    List<String> given = new ArrayList<>(List.of(arguments));
    boolean ablate = given.remove("--ablate");
    if (!given.isEmpty() && !(given.size() == 2 && given.get(0).equals("--write"))) {
      System.err.println(USAGE);
      System.exit(2);
    }
    Table unseen = new Table("Evidence recall@10");
    List<double[]> fitted = new ArrayList<>();
    try (CachingEmbedder embedder = new CachingEmbedder()) {
      for (Basis basis : Basis.values()) {
        Trainer trainer = new Trainer(embedder, basis);
        fitted.add(trainer.weights);
        for (Example example : trainer.examples) {
          unseen.add(
              name(basis) + ", the whole shortlist",
              example.set,
              example.recallAt(Integer.MAX_VALUE, trainer.weights));
        }
        trainer.crossValidate(e -> e.fold, trainer.used, unseen, name(basis) + ", unseen users");
        trainer.crossValidate(e -> e.set, trainer.used, unseen, name(basis) + ", unseen set");
        if (ablate && basis == Basis.TOKENS) {
          System.out.println(trainer.ablate());
        }
      }
    }
    System.out.println(unseen);
    if (given.isEmpty()) {
      System.out.print(asResource(fitted));
    } else {
      Files.writeString(Path.of(given.get(1)), asResource(fitted));
    }
  }

  private Table ablate() {
    Table table = new Table("Refitted without, on unseen users");
    crossValidate(example -> example.fold, used, table, "nothing");
    for (int s : used.stream().toArray()) {
      BitSet others = (BitSet) used.clone();
      others.clear(s);
      crossValidate(example -> example.fold, others, table, SIGNALS.get(s).label());
    }
    return table;
  }

  /** Scores each group of examples with weights fitted to the other groups. */
  private void crossValidate(
      Function<Example, Object> group, BitSet signals, Table table, String row) {
    for (Object held : examples.stream().map(group).distinct().toList()) {
      List<Example> rest = examples.stream().filter(e -> !group.apply(e).equals(held)).toList();
      // The loss is convex, so starting near the optimum saves steps and leaks nothing.
      double[] fitted = new Softmax(rest).fit(weights, signals);
      examples.stream()
          .filter(example -> group.apply(example).equals(held))
          .forEach(example -> table.add(row, example.set, example.recallAt(LIMIT, fitted)));
    }
  }

  private static String asResource(List<double[]> fitted) {
    StringBuilder out = new StringBuilder("# Written by bin/benchmark train.\nsignal");
    for (Basis basis : Basis.values()) {
      out.append('\t').append(name(basis));
    }
    for (int s = 0; s < SIGNALS.size(); s++) {
      out.append('\n').append(SIGNALS.get(s).label());
      for (double[] column : fitted) {
        out.append(String.format(Locale.ROOT, "\t%.2f", column[s]));
      }
    }
    return out.append('\n').toString();
  }

  private static String name(Basis basis) {
    return basis.name().toLowerCase(Locale.ROOT);
  }
}
