package dev.engram4j.cli.internal.importing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.cli.internal.input.CsvRecords;
import dev.engram4j.cli.internal.input.Fields;
import dev.engram4j.cli.internal.input.InputException;
import dev.engram4j.cli.internal.input.JsonRecords;
import dev.engram4j.cli.internal.input.RecordHandler;
import dev.engram4j.cli.internal.input.Text;
import dev.engram4j.cli.internal.input.Times;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.ProviderNotFoundException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/** Unwraps inputs, tells their formats apart by content, and streams them into memory. */
public final class Importer {
  private static final String STANDARD_INPUT = "-";
  private static final String EXPORT_KEY = "engram4j";
  private static final String ZIP = "PK\3\4";
  private static final String GZIP = "\u001f\u008b";
  private static final String SQLITE = "SQLite format 3";
  private static final int MOST_NESTED_ZIPS = 3;
  private static final String FORMATS =
      "Import reads history.jsonl (user, conversation, role, time, text); exports of Engram4j,"
          + " ChatGPT, Claude, Mem0, Open WebUI and LibreChat; messages of OpenAI and LangChain4j;"
          + " the MCP memory server's file; and Spring AI's table under a header (conversation_id,"
          + " content, type, timestamp).";

  private final Engram memory;
  private final Owners owners;
  private final Charset encoding;
  private final Progress progress;
  private final Report report;
  private final Recorder recorder;
  private final SpringFormat spring;
  private final List<Format> formats;
  private final Pagination pagination = new Pagination();

  public Importer(
      Engram memory,
      Owners owners,
      Times times,
      Charset encoding,
      Progress progress,
      Report report) {
    this.memory = memory;
    this.owners = owners;
    this.encoding = encoding;
    this.progress = progress;
    this.report = report;
    recorder = new Recorder(memory, progress, report);
    spring = new SpringFormat(owners, times, recorder, report);
    formats =
        List.of(
            new ChatGptFormat(owners, times, recorder, report),
            new ClaudeFormat(owners, times, recorder, report),
            new ClaudeMemoryFormat(owners, recorder, report),
            new OpenWebUiFormat(owners, times, recorder, report),
            new LibreChatFormat(owners, times, recorder, report),
            new HistoryFormat(owners, times, recorder, report),
            new Mem0Format(owners, times, recorder, report),
            spring,
            new LangChain4jFormat(owners, recorder, report),
            new KnowledgeGraphFormat(owners, recorder, report));
  }

  /** Throws if an input is a path to nothing. */
  public static void checkExists(String input) throws NoSuchFileException {
    if (!input.equals(STANDARD_INPUT) && !isUrl(input) && Files.notExists(Path.of(input))) {
      throw new NoSuchFileException(input);
    }
  }

  /**
   * Imports a path, a JDBC URL or {@code -}. Its faults go to the report; the store's are thrown.
   */
  public void read(String input, InputStream standardInput) throws IOException {
    if (input.equals(STANDARD_INPUT)) {
      importOne("standard input", () -> readStream("standard input", standardInput, 0));
    } else if (isUrl(input)) {
      importTable(input);
    } else {
      importPath(input, Path.of(input));
    }
    int users = owners.takeOverruled();
    if (users > 1) {
      report.warn(input + " names " + users + " users; all went to the one owner that was given.");
    }
  }

  /** Reports what only all inputs together show. */
  public void finish() {
    pagination.finish(report);
    if (owners.hasUnusedTable()) {
      report.warn(
          "The user table names none of the conversations that were read. It applies to Spring AI's"
              + " rows, and without a header its first column is the conversation.");
    }
  }

  private void importPath(String name, Path path) throws IOException {
    String start = Files.isRegularFile(path) ? startOf(path) : "";
    if (Files.isDirectory(path)) {
      importFolder(name, path, 0, false);
    } else if (start.startsWith(ZIP)) {
      importZip(name, path, 1, false);
    } else if (start.startsWith(SQLITE)) {
      importTable("jdbc:sqlite:" + path.toAbsolutePath().toUri());
    } else {
      importFile(name, path);
    }
  }

  private void importZip(String name, Path file, int depth, boolean isPart) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(file)) {
      importFolder(name, zip.getPath("/"), depth, isPart);
    } catch (ZipException | ProviderNotFoundException e) {
      report.failure(name + ": This zip file is damaged or cut short. Download it again.");
    }
  }

  /**
   * Imports the chat history among a folder's files.
   *
   * @param depth how many zips it lies within
   * @param isPart whether it is one part of a larger export, which may hold only uploads
   */
  private void importFolder(String name, Path folder, int depth, boolean isPart)
      throws IOException {
    List<Path> files;
    try (Stream<Path> all = Files.walk(folder)) {
      files = all.filter(Files::isRegularFile).sorted().toList();
    }
    List<Path> wanted = isPart ? ExportFiles.conversations(files) : ExportFiles.pick(files);
    if (wanted.isEmpty() && !isPart) {
      report.failure(name + ": It holds no conversations.json, nor any other JSON or CSV file.");
    }
    report.count(Report.Outcome.OTHER_FILE, files.size() - wanted.size());
    for (Path file : wanted) {
      String inner = name + "/" + folder.relativize(file);
      if (!ExportFiles.isZip(file)) {
        importFile(inner, file);
      } else if (depth == MOST_NESTED_ZIPS) {
        report.failure(inner + ": It lies within too many other zip files. Unpack them first.");
      } else if (depth == 0) {
        importZip(inner, file, 1, ExportFiles.isPart(file));
      } else {
        importInnerZip(inner, file, depth + 1);
      }
    }
  }

  /** Opened in place, a zip within a zip would be held on the heap, and it can have gigabytes. */
  private void importInnerZip(String name, Path zip, int depth) throws IOException {
    Path copy = Files.createTempFile("engram4j-", ".zip");
    try {
      try (OutputStream out = Files.newOutputStream(copy)) {
        Files.copy(zip, out);
      }
      importZip(name, copy, depth, ExportFiles.isPart(zip));
    } finally {
      Files.delete(copy);
    }
  }

  private void importFile(String name, Path file) {
    importOne(
        name,
        () -> {
          try (InputStream in = Files.newInputStream(file)) {
            readStream(name, in, Files.size(file));
          }
        });
  }

  private void importTable(String url) {
    importOne(
        SpringTable.NAME,
        () -> {
          progress.begin(SpringTable.NAME, 0);
          SpringTable.read(url, new Dispatcher(SpringTable.NAME + ", row "));
        });
  }

  /** Keeps what an input gave before a fault: running the import again adds only the rest. */
  private void importOne(String name, IORunnable reading) {
    boolean complete = false;
    try {
      reading.run();
      complete = true;
    } catch (InputException | IOException | UncheckedIOException e) {
      report.failure(InputException.describe(name, e));
    }
    spring.finish(name, progress);
    recorder.finish();
    if (complete) {
      progress.end();
    }
  }

  private void readStream(String name, InputStream stream, long size) throws IOException {
    progress.begin(name, size);
    InputStream counted =
        BoundedInputStream.builder()
            .setInputStream(stream)
            .setAfterRead(bytes -> progress.advance(Math.max(0, bytes)))
            .get();
    var in = new PushbackInputStream(counted, ZIP.length());
    byte[] start = in.readNBytes(ZIP.length());
    in.unread(start);
    String magic = new String(start, ISO_8859_1);
    if (magic.equals(ZIP)) {
      throw new InputException("A zip file cannot be read from a pipe. Give its path.");
    }
    Text text = Text.decode(magic.startsWith(GZIP) ? new GZIPInputStream(in) : in, encoding);
    var records = new Dispatcher(name + ", line ");
    if (text.isBlank()) {
      throw new InputException("It is empty.");
    } else if (text.head().startsWith("```")) {
      throw new InputException(1, "Remove the Markdown fences (```) around the data.");
    } else if (JsonRecords.startsWithKey(text, EXPORT_KEY)) {
      restore(text);
    } else if (JsonRecords.recognises(text) || text.head().isBlank()) {
      JsonRecords.read(text, records);
    } else {
      CsvRecords.find(text, header -> formatOf(header).isPresent())
          .orElseThrow(() -> new InputException("The format is not known. " + FORMATS))
          .read(records);
    }
  }

  private void restore(Text text) throws IOException {
    Optional<MemoryScope> owner = owners.ofRestore();
    InputStream export = ReaderInputStream.builder().setReader(text).setCharset(UTF_8).get();
    try {
      report.restored(
          owner.isPresent() ? memory.importFrom(export, owner.get()) : memory.importFrom(export));
    } catch (IllegalArgumentException e) {
      throw new InputException(String.valueOf(e.getMessage()));
    }
  }

  private Optional<Format> formatOf(Fields record) {
    return formats.stream().filter(format -> format.recognises(record)).findFirst();
  }

  private static boolean isUrl(String input) {
    return input.startsWith("jdbc:");
  }

  private static String startOf(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return new String(in.readNBytes(SQLITE.length()), ISO_8859_1);
    }
  }

  /** Hands each record to the format that recognises it. */
  private final class Dispatcher implements RecordHandler {
    private final String place;
    private boolean hasExplained;

    Dispatcher(String place) {
      this.place = place;
    }

    @Override
    public void accept(Fields record, long line) {
      progress.update();
      if (record.node(EXPORT_KEY).isNumber()) {
        throw new InputException(
            line, "An Engram4j export must be a file of its own, with one object a line.");
      }
      report.at(place + line);
      Optional<Format> format = formatOf(record);
      if (format.isPresent()) {
        format.get().read(record);
        return;
      }
      report.count(Report.Outcome.UNKNOWN);
      if (!hasExplained) {
        hasExplained = true;
        report.warn(place + line + ": Its fields are not known. " + FORMATS);
      }
    }

    @Override
    public void unwrapped(Fields wrapper, long records) {
      pagination.add(wrapper, records);
      report.count(Report.Outcome.RELATION, wrapper.list("relations").size());
    }

    @Override
    public void reject(long line, String cause) {
      report.at(place + line);
      report.fault(cause);
    }
  }
}
