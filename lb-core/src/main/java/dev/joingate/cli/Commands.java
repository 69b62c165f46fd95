package dev.joingate.cli;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Every command, in the order of the help. */
final class Commands {
  static final Map<String, Supplier<Object>> ALL = new LinkedHashMap<>();

  static {
    ALL.put("run", RunCommand::new);
    ALL.put("sidecar", SidecarCommand::new);
    ALL.put("validate", ValidateCommand::new);
    ALL.put("check", CheckCommand::new);
    ALL.put("wait", WaitCommand::new);
    ALL.put("doctor", DoctorCommand::new);
    ALL.put("status", StatusCommand::new);
    ALL.put("drain", DrainCommand::new);
    ALL.put("undrain", UndrainCommand::new);
    ALL.put("rebalance", RebalanceCommand::new);
    ALL.put("adopt", AdoptCommand::new);
    ALL.put("reload", ReloadCommand::new);
    ALL.put("upgrade", UpgradeCommand::new);
    ALL.put("member", MemberCommand::new);
    ALL.put("manifest", ManifestCommand::new);
    ALL.put("credentials", CredentialsCommand::new);
    ALL.put("import", ImportCommand::new);
  }

  private Commands() {}
}
