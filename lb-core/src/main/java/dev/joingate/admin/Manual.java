package dev.joingate.admin;

import static org.apiguardian.api.API.Status.INTERNAL;

import dev.joingate.http.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** The manual's page of reasons, as it is installed on this machine. */
@API(status = INTERNAL)
public final class Manual {
  private static final String REASONS = "share/doc/joingate/docs/reasons.md";
  private static final String ELSEWHERE = "docs/reasons.md in joingate's source or packages";

  private final @Nullable Path reasons;
  private final Path prefix;

  /**
   * @param launcher a tarball's has the manual beside its {@code bin}; the image has no launcher
   * @param prefix where the deb and the rpm put it
   */
  Manual(@Nullable Path launcher, Path prefix) {
    this.prefix = prefix;
    reasons =
        Stream.concat(Stream.ofNullable(launcher).flatMap(Manual::home), Stream.of(prefix))
            .map(folder -> folder.resolve(REASONS))
            .filter(Files::isReadable)
            .findFirst()
            .orElse(null);
  }

  public static Manual installed() {
    String launcher = System.getProperty("joingate.launcher");
    return new Manual(launcher == null ? null : Path.of(launcher), Path.of("/usr"));
  }

  /** Its path or, where no manual is installed, where to get it. */
  public String reasons() {
    return Optional.ofNullable(reasons).map(Path::toString).orElse(ELSEWHERE);
  }

  /** Its folder, if that is not the packages', which doctor's findings name. */
  public Optional<Path> unusualFolder() {
    return Optional.ofNullable(reasons)
        .filter(page -> !page.equals(prefix.resolve(REASONS)))
        .map(Path::getParent);
  }

  /** For the status page, whose browser is seldom on this machine. */
  Reply reasonsReply() {
    if (reasons == null) {
      return Reply.text(404, "no manual is installed here; see " + ELSEWHERE);
    }
    try {
      return Reply.text(200, Files.readString(reasons).strip());
    } catch (IOException e) {
      return Reply.text(500, "cannot read " + reasons + "; see " + ELSEWHERE);
    }
  }

  private static Stream<Path> home(Path launcher) {
    try {
      return Stream.of(launcher.toRealPath().resolve("../..").normalize());
    } catch (IOException gone) {
      return Stream.empty();
    }
  }
}
