"""The one framework that runs cases, turns checks into verdicts, explains failures and writes kits."""
