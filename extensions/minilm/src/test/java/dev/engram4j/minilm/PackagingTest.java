package dev.engram4j.minilm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The embedder as applications ship it, with none of LangChain4j's or DJL's code beside it. */
class PackagingTest {
  private static final String MAIN = PackagedApplication.class.getName();
  private static final String NOT_SHIPPED =
      ".*(/ai/djl/|/langchain4j-core/|/langchain4j-embeddings|junit|assertj|byte-buddy|spring).*";

  @TempDir Path folder;

  @Test
  void itLoadsOnAThreadWhoseClassLoaderKnowsNothingOfIt() throws Exception {
    assertThat(java("-cp", shippedClassPath(), MAIN, "foreign")).contains("recalled by meaning");
  }

  @Test
  void itLoadsFromOneShadedJar() throws Exception {
    Path shaded = folder.resolve("shaded.jar");
    try (Jar jar = new Jar(shaded)) {
      jar.add("META-INF/MANIFEST.MF", "Main-Class: " + MAIN + "\nMulti-Release: true\n");
      for (Path part : shipped()) {
        jar.unpack(part);
      }
    }
    assertThat(java("-jar", shaded.toString())).contains("recalled by meaning");
  }

  @Test
  void itLoadsFromTheNestedJarsOfASpringBootJar() throws Exception {
    Path boot = folder.resolve("boot.jar");
    try (Jar jar = new Jar(boot)) {
      jar.add(
          "META-INF/MANIFEST.MF",
          "Main-Class: org.springframework.boot.loader.launch.JarLauncher\nStart-Class: %s\n"
              .formatted(MAIN));
      jar.unpack(classPath().filter(p -> p.toString().contains("boot-loader")).findAny().get());
      for (Path part : shipped()) {
        Path library = Files.isDirectory(part) ? pack(part) : part;
        jar.add("BOOT-INF/lib/" + library.getFileName(), Files.readAllBytes(library));
      }
    }
    assertThat(java("-jar", boot.toString())).contains("recalled by meaning");
  }

  @Test
  void withoutItsNativeLibraryOneErrorNamesThePlatformAndARemedyThatWorks() throws Exception {
    String output = java("-Donnxruntime.native.path=" + folder, "-cp", shippedClassPath(), MAIN);

    assertThat(output.lines().filter(line -> line.startsWith("refused: ")))
        .singleElement()
        .asString()
        .contains(System.getProperty("os.name"), System.getProperty("os.arch"))
        .contains("ONNX Runtime", "keywordOnly()", "engram4j.embedder=none");
    assertThat(output).contains("recalled by keyword");
  }

  private Path pack(Path classes) throws IOException {
    Path file = Files.createTempFile(folder, "classes", ".jar");
    try (Jar jar = new Jar(file)) {
      jar.unpack(classes);
    }
    return file;
  }

  private String java(String... arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-Xmx128m"));
    command.addAll(List.of(arguments));
    File log = folder.resolve("output.txt").toFile();
    Process process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log).start();
    try {
      assertThat(process.waitFor(3, TimeUnit.MINUTES)).isTrue();
      String output = new String(Files.readAllBytes(log.toPath()), UTF_8);
      assertThat(process.exitValue()).as(output).isZero();
      return output;
    } finally {
      process.destroyForcibly();
    }
  }

  private static Stream<Path> classPath() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .map(Path::of)
        .filter(Files::exists);
  }

  private static List<Path> shipped() {
    return classPath()
        .filter(
            part ->
                part.toString().contains("memory-")
                    || !part.toString().replace('\\', '/').matches(NOT_SHIPPED))
        .toList();
  }

  private static String shippedClassPath() {
    return String.join(File.pathSeparator, shipped().stream().map(Path::toString).toList());
  }

  /** Writes a jar as the build plugins do: the first file of a name wins, and services add up. */
  private static final class Jar implements AutoCloseable {
    private final ZipOutputStream out;
    private final Set<String> names = new HashSet<>();
    private final Map<String, String> services = new TreeMap<>();

    Jar(Path file) throws IOException {
      out = new ZipOutputStream(Files.newOutputStream(file));
    }

    void add(String name, String text) throws IOException {
      add(name, text.getBytes(UTF_8));
    }

    void add(String name, byte[] bytes) throws IOException {
      if (names.add(name)) {
        CRC32 checksum = new CRC32();
        checksum.update(bytes);
        ZipEntry entry = new ZipEntry(name);
        entry.setMethod(ZipEntry.STORED);
        entry.setSize(bytes.length);
        entry.setCrc(checksum.getValue());
        out.putNextEntry(entry);
        out.write(bytes);
      }
    }

    void unpack(Path jarOrFolder) throws IOException {
      if (Files.isDirectory(jarOrFolder)) {
        addTree(jarOrFolder);
      } else {
        try (FileSystem zip = FileSystems.newFileSystem(jarOrFolder)) {
          addTree(zip.getPath("/"));
        }
      }
    }

    private void addTree(Path root) throws IOException {
      try (Stream<Path> files = Files.walk(root)) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          String name = root.relativize(file).toString().replace('\\', '/');
          if (name.startsWith("META-INF/services/")) {
            services.merge(name, Files.readString(file) + "\n", String::concat);
          } else if (!name.matches(".*(\\.pdb|\\.dSYM/.*|\\.SF|\\.RSA|module-info.class)")) {
            add(name, Files.readAllBytes(file));
          }
        }
      }
    }

    @Override
    public void close() throws IOException {
      try (out) {
        for (Map.Entry<String, String> service : services.entrySet()) {
          add(service.getKey(), service.getValue());
        }
      }
    }
  }
}
