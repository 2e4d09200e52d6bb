"""The five studies, as tasks that measure any model, bare and guarded."""
