package dev.joingate.cli;

import picocli.CommandLine.Command;

@Command(
    name = "member",
    description = "Change the etcd cluster's members.",
    subcommands = MemberRemoveCommand.class)
final class MemberCommand {}
