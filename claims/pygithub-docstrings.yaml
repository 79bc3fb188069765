# From `ledger draft`: where PyGithub's docstrings and its code disagree.
vendor: PyGithub
tags: [docstrings]
package: pygithub==2.11.0
source: {by: vendor}

drafted:
  - {package: pygithub==2.11.0, checked: 830, failed: 3}

claims:
  - id: github.organizationvariable.organizationvariable.edit-variable_name-418c9a
    says: github.OrganizationVariable.OrganizationVariable.edit has a parameter variable_name.
    source:
      quote: ':param variable_name: string'
      docstring: github.OrganizationVariable.OrganizationVariable.edit
    probe:
      parameter: github.OrganizationVariable.OrganizationVariable.edit
      name: variable_name
      documented: true
    expect: FAIL

  - id: github.repository.repository.unsubscribe_from_hub-secret-4020ee
    says: github.Repository.Repository.unsubscribe_from_hub has a parameter secret.
    source:
      quote: ':param secret: string'
      docstring: github.Repository.Repository.unsubscribe_from_hub
    probe:
      parameter: github.Repository.Repository.unsubscribe_from_hub
      name: secret
      documented: true
    expect: FAIL

  - id: github.variable.variable.edit-variable_name-c78501
    says: github.Variable.Variable.edit has a parameter variable_name.
    source:
      quote: ':param variable_name: string'
      docstring: github.Variable.Variable.edit
    probe:
      parameter: github.Variable.Variable.edit
      name: variable_name
      documented: true
    expect: FAIL
